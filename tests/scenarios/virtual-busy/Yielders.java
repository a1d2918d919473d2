package demo;

/** Virtual threads that yield deep in their stacks for ever, so that they are mounted and unmounted all the time. */
public class Yielders {
    private static volatile long sink;

    static long descend(int depth, long value) {
        if (depth == 0) {
            Thread.yield();
            return value;
        }
        return churn(descend(depth - 1, value + depth));
    }

    static long churn(long value) {
        for (int i = 0; i < 2_000; i++) {
            value = value * 31 + (value >>> 7);
        }
        return value;
    }

    static void work() {
        while (true) {
            sink = descend(20, sink);
        }
    }

    public static void main(String[] args) throws InterruptedException {
        for (int i = 0; i < 3; i++) {
            Thread.ofVirtual().name("yielder-" + i).start(Yielders::work);
        }
        Ready.announce();
    }
}
