package demo;

import java.io.File;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** Spins on the clock. When a file named "ask" appears, prints the longest stall since the last time, and removes it. */
final class Meter {
    private static final AtomicLong LONGEST_NS = new AtomicLong();

    private Meter() {}

    static void spin() {
        for (long before = System.nanoTime(), now; ; before = now) {
            now = System.nanoTime();
            if (now - before > LONGEST_NS.get()) {
                LONGEST_NS.set(now - before);
            }
        }
    }

    static void report() {
        for (File ask = new File("ask"); ; LockSupport.parkNanos(20_000_000)) {
            if (ask.exists()) {
                System.out.println("stall " + LONGEST_NS.getAndSet(0));
                ask.delete();
            }
        }
    }

    static void start() {
        Ready.start("meter", Meter::spin);
        Ready.start("reporter", Meter::report);
    }
}
