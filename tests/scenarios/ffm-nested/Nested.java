package demo;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;

/** Java and C call each other three deep. One thread rests at the bottom; the other goes down and up for ever. */
public class Nested {
    static {
        System.loadLibrary("relay");
    }

    private static final FunctionDescriptor STEP = FunctionDescriptor.of(JAVA_INT, JAVA_INT);
    private static final MethodHandle RELAY = Linker.nativeLinker().downcallHandle(
        SymbolLookup.loaderLookup().find("relay").orElseThrow(), FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_INT));
    private static final MemorySegment DESCEND = stub();

    static MemorySegment stub() {
        try {
            MethodHandle target = MethodHandles.lookup().findStatic(Nested.class, "descend", STEP.toMethodType());
            return Linker.nativeLinker().upcallStub(target, STEP, Arena.global());
        } catch (ReflectiveOperationException unexpected) {
            throw new AssertionError(unexpected);
        }
    }

    static int descend(int depth) {
        if (depth == 0 && Thread.currentThread().getName().equals("resting")) {
            Ready.park();
        }
        try {
            return depth == 0 ? 0 : (int) RELAY.invokeExact(DESCEND, depth - 1);
        } catch (Throwable unexpected) {
            throw new AssertionError(unexpected);
        }
    }

    static void repeat() {
        while (true) {
            descend(3);
        }
    }

    public static void main(String[] args) throws InterruptedException {
        Ready.start("busy", Nested::repeat);
        Ready.until(Ready.start("resting", Nested::repeat), Thread.State.WAITING, "park");
        Ready.announce();
    }
}
