package demo;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Proxy;
import java.util.concurrent.Callable;

/** With an argument, it adds names from beyond the basic plane, which jstack garbles. */
public class Odd {
    static class Base {
        int weight() {
            return 1;
        }
    }

    static final class Latecomer extends Base {
        @Override
        int weight() {
            return 2;
        }
    }

    static final class Größe {
        static void 測る() {
            Ready.park();
        }

        static Object 𝒳() {
            測る();
            return null;
        }
    }

    /** Never compiled, so that its untaken branch cannot deoptimise the callers. */
    static int gate(int count) {
        if (count == 100_000) {
            Ready.park();
        }
        return count;
    }

    public static int target(int count) {
        return gate(count) + 1;
    }

    static Object throughHandles() throws Exception {
        MethodHandle target = MethodHandles.lookup().findStatic(Odd.class, "target", MethodType.methodType(int.class, int.class));
        MethodHandle adapted = MethodHandles.dropArguments(target, 1, String.class);
        try {
            for (int i = 0; ; ) {
                i = (int) adapted.invokeExact(i, "unused");
            }
        } catch (Throwable unexpected) {
            throw new AssertionError(unexpected);
        }
    }

    static Object throughReflection() throws Exception {
        return Odd.class.getMethod("target", int.class).invoke(null, 100_000);
    }

    static Object throughProxy() throws Exception {
        Class<?>[] interfaces = {Callable.class};
        return ((Callable<?>) Proxy.newProxyInstance(null, interfaces, (self, method, args) -> target(100_000))).call();
    }

    /** Called once, so it can only be compiled by on-stack replacement. */
    static Object loop() {
        for (int i = 0; ; i++) {
            gate(i);
        }
    }

    /** Compiled while Base has no subclass. Loading one, later, marks the resting frame for deoptimisation. */
    static int assume(Base base, int count) {
        return gate(count) + base.weight();
    }

    static Object invalidated() {
        for (int i = 0; ; ) {
            i = assume(new Base(), i);
        }
    }

    /** More arguments than registers, so that the adapters have to move the stack. */
    static long wide(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, int count) {
        return narrow(a, b, c, d, e, f, g, h, i, j, count) + a;
    }

    static long narrow(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, int count) {
        return gate(count) + j;
    }

    static Object adapters() {
        for (int i = 0; ; i++) {
            wide(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, i);
        }
    }

    static Object unusualNames() {
        Größe.測る();
        return null;
    }

    static void rest(String name, Callable<Object> body) {
        Thread thread = Ready.start(name, () -> {
            try {
                body.call();
            } catch (Exception unexpected) {
                throw new AssertionError(unexpected);
            }
        });
        Ready.until(thread, Thread.State.WAITING, "park");
    }

    public static void main(String[] args) throws Exception {
        rest("handles", Odd::throughHandles);
        rest("reflection", Odd::throughReflection);
        rest("proxy", Odd::throughProxy);
        rest("osr", Odd::loop);
        rest("invalidated", Odd::invalidated);
        rest("adapters", Odd::adapters);
        rest("größe-測", Odd::unusualNames);
        rest("café", Odd::unusualNames);
        if (args.length > 0) {
            rest("𝒳", Größe::𝒳);
        }
        Class.forName("demo.Odd$Latecomer");
        Ready.announce();
    }
}
