package demo;

import java.lang.management.ManagementFactory;
import java.util.Random;
import java.util.function.Predicate;

/**
 * Stands in for a JIT bug on any JDK: it fails when it notices that C2 has compiled certain methods. Such code throws
 * an exception with no stack trace once it has thrown often, and does not allocate an object that never leaves it.
 *
 * <p>Arguments: the behaviour, then the share of runs in which it notices (1), and how it fails (throw).
 */
public class Watcher {
    static final int ROUNDS = 2_000;
    static final int[] SOME = {1};

    static boolean one(int[] values) {
        try {
            return values.length < 0;
        } catch (NullPointerException thrown) {
            return thrown.getStackTrace().length == 0;
        }
    }

    static boolean größe(int[] values) {
        try {
            return values.length < -1;
        } catch (NullPointerException thrown) {
            return thrown.getStackTrace().length == 0;
        }
    }

    static Predicate<int[]> lambda() {
        return values -> {
            try {
                return values.length < -2;
            } catch (NullPointerException thrown) {
                return thrown.getStackTrace().length == 0;
            }
        };
    }

    static boolean noticesCompiling(String name) {
        Predicate<int[]> lambda = name.equals("lambda") ? lambda() : null;
        boolean plain = name.equals("one");
        for (int i = 0; i < ROUNDS; i++) {
            int[] values = i % 4 == 0 ? null : SOME;
            if (lambda != null ? lambda.test(values) : plain ? one(values) : größe(values)) {
                return true;
            }
        }
        return false;
    }

    static int callee(int[] box) {
        return box[0] + 1;
    }

    static int caller(int value) {
        return callee(new int[] {value});
    }

    static boolean noticesInlining() {
        com.sun.management.ThreadMXBean threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        long self = Thread.currentThread().getId();
        for (int i = 0; i < ROUNDS; i++) {
            caller(i);
        }
        long before = threads.getThreadAllocatedBytes(self);
        for (int i = 0; i < 500; i++) {
            caller(i);
        }
        return threads.getThreadAllocatedBytes(self) - before < 4_000;
    }

    static boolean notices(String behaviour) {
        switch (behaviour) {
            case "one":
            case "accented":
            case "lambda":
                return noticesCompiling(behaviour);
            case "both":
                return noticesCompiling("one") & noticesCompiling("accented");
            case "either":
                return noticesCompiling("one") | noticesCompiling("accented");
            case "inlined":
                return noticesInlining();
            default:
                return behaviour.equals("always");
        }
    }

    public static void main(String[] args) throws InterruptedException {
        if (!notices(args[0]) || (args.length > 1 && new Random().nextDouble() >= Double.parseDouble(args[1]))) {
            System.out.println("right");
        } else if (args.length <= 2) {
            throw new IllegalStateException("wrong answer " + System.nanoTime());
        } else if (args[2].equals("print")) {
            System.out.println("WRONG by 17");
        } else {
            Thread.sleep(Long.MAX_VALUE);
        }
    }
}
