package demo;

import java.lang.reflect.Field;
import sun.misc.Unsafe;

/** Writes through a wild address. The argument is how many sound writes come first, so that it gets compiled. */
public class OffHeap {
    static final Unsafe UNSAFE = unsafe();

    static Unsafe unsafe() {
        try {
            Field field = Unsafe.class.getDeclaredField("theUnsafe");
            field.setAccessible(true);
            return (Unsafe) field.get(null);
        } catch (ReflectiveOperationException error) {
            throw new IllegalStateException(error);
        }
    }

    static void store(long address) {
        UNSAFE.putLong(address, 42);
    }

    public static void main(String[] args) {
        long sound = UNSAFE.allocateMemory(8);
        for (int i = Integer.parseInt(args[0]); i > 0; i--)
            store(sound);
        store(0x7ab00000000L);
    }
}
