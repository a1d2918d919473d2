package demo;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.util.Arrays;

/**
 * Frames that javac cannot make. Each argument starts a thread of that name: monitors-N holds N monitors in one frame,
 * calls-N is N calls deep in methods that do nothing else, and mebibytes-N spins in a native frame of that size.
 */
public class Huge {
    private static final int ALOAD_0 = 0x2a, SIPUSH = 0x11, AALOAD = 0x32, MONITORENTER = 0xc2;
    private static final int INVOKESTATIC = 0xb8, RETURN = 0xb1;
    private static final int UTF8 = 1, CLASS = 7, METHOD = 10, NAME_AND_TYPE = 12;

    private final ByteArrayOutputStream pool = new ByteArrayOutputStream();
    private int constants;

    static native void spin(int mebibytes);

    static void rest(Object[] unused) {
        Ready.park();
    }

    static void shorts(DataOutputStream out, int... values) throws IOException {
        for (int value : values) {
            out.writeShort(value);
        }
    }

    int constant(int tag, int... parts) throws IOException {
        pool.write(tag);
        shorts(new DataOutputStream(pool), parts);
        return ++constants;
    }

    int text(String text) throws IOException {
        pool.write(UTF8);
        new DataOutputStream(pool).writeUTF(text);
        return ++constants;
    }

    /** A class whose method step0 calls step1, and so on. The last locks its argument's elements, and rests. */
    byte[] chain(String name, int steps, int monitors) throws IOException {
        int self = constant(CLASS, text(name)), parent = constant(CLASS, text("java/lang/Object"));
        int type = text("([Ljava/lang/Object;)V"), code = text("Code");
        int callee = constant(METHOD, constant(CLASS, text("demo/Huge")), constant(NAME_AND_TYPE, text("rest"), type));
        ByteArrayOutputStream body = new ByteArrayOutputStream(), file = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(body);
        shorts(out, 0x21, self, parent, 0, 0, steps);
        for (int step = steps - 1; step >= 0; step--, monitors = 0) {
            int method = text("step" + step), size = 6 * monitors + 5;
            shorts(out, 0x9, method, type, 1, code, 0, size + 12, 2, 1, 0, size);
            for (int i = 0; i < monitors; i++) {
                shorts(out, ALOAD_0 << 8 | SIPUSH, i, AALOAD << 8 | MONITORENTER);
            }
            shorts(out, ALOAD_0 << 8 | INVOKESTATIC, callee);
            out.write(RETURN);
            shorts(out, 0, 0);
            callee = constant(METHOD, self, constant(NAME_AND_TYPE, method, type));
        }
        shorts(out, 0);
        shorts(new DataOutputStream(file), 0xcafe, 0xbabe, 0, 49, constants + 1);
        pool.writeTo(file);
        body.writeTo(file);
        return file.toByteArray();
    }

    static void enter(String kind, int count) {
        if (kind.equals("mebibytes")) {
            spin(count);
        }
        Object[] locks = new Object[kind.equals("monitors") ? count : 0];
        Arrays.setAll(locks, i -> new Object());
        try {
            byte[] made = new Huge().chain("demo/Made_" + kind + count, locks.length > 0 ? 1 : count, locks.length);
            Method first = MethodHandles.lookup().defineClass(made).getMethod("step0", Object[].class);
            first.invoke(null, (Object) locks);
        } catch (IOException | ReflectiveOperationException failure) {
            throw new IllegalStateException(failure);
        }
    }

    public static void main(String[] args) throws InterruptedException {
        System.loadLibrary("huge");
        for (String name : args) {
            String kind = name.split("-")[0];
            int count = Integer.parseInt(name.split("-")[1]);
            boolean spins = kind.equals("mebibytes");
            Thread thread = new Thread(null, () -> enter(kind, count), name, (spins ? count + 8L : 8L) << 20);
            thread.start();
            Ready.until(thread, spins ? Thread.State.RUNNABLE : Thread.State.WAITING, spins ? "spin" : "rest");
        }
        Ready.announce();
    }
}
