package demo;

import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;

/**
 * Two parked virtual threads, whose records are then tampered with. With no argument, each one's stack chunk becomes
 * the other's parent. With a number N, the VM's set of virtual threads holds "first" N times, and then "last".
 */
public class Tangle {
    private static final int BIN = 256;

    static Field field(String owner, String name) throws ReflectiveOperationException {
        Field field = Class.forName(owner).getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }

    static Thread parked(String name) {
        Thread thread = Thread.ofVirtual().name(name).start(Ready::park);
        Ready.until(() -> thread.getState() == Thread.State.WAITING);
        return thread;
    }

    static Object chunkOf(Thread thread) throws ReflectiveOperationException {
        return field("jdk.internal.vm.Continuation", "tail").get(field("java.lang.VirtualThread", "cont").get(thread));
    }

    static void crowd(Thread first, int count, Thread last) throws ReflectiveOperationException {
        String map = "java.util.concurrent.ConcurrentHashMap";
        Class<?> node = Class.forName(map + "$Node");
        Constructor<?> link = node.getDeclaredConstructor(int.class, Object.class, Object.class, node);
        link.setAccessible(true);
        Object[] chains = new Object[BIN + 1], table = (Object[]) Array.newInstance(node, count / BIN + 2);
        for (int length = 1; length <= BIN; length++) {
            chains[length] = link.newInstance(0, first, true, chains[length - 1]);
        }
        for (int bin = 0; bin * BIN < count; bin++) {
            table[bin] = chains[Math.min(BIN, count - bin * BIN)];
        }
        table[table.length - 1] = link.newInstance(0, last, true, null);
        Object set = field("jdk.internal.vm.ThreadContainers$RootContainer$TrackingRootContainer", "VTHREADS").get(null);
        field(map, "table").set(field(map + "$CollectionView", "map").get(set), table);
    }

    public static void main(String[] args) throws InterruptedException, ReflectiveOperationException {
        Thread first = parked("first"), last = parked("last");
        if (args.length > 0) {
            crowd(first, Integer.parseInt(args[0]), last);
        } else {
            Field parent = field("jdk.internal.vm.StackChunk", "parent");
            parent.set(chunkOf(first), chunkOf(last));
            parent.set(chunkOf(last), chunkOf(first));
        }
        Ready.announce();
    }
}
