package demo;

import java.util.concurrent.Phaser;

public class Ports {
    private static final Ports NARROW = new Ports();
    private static final Ports WIDE = new Ports();
    private static final Phaser ALL_HOLD_ONE = new Phaser(3);

    /** Each of these runs its task, if it has one, with its monitor held. */
    static synchronized native void shared(Runnable task);

    synchronized native void narrow(Runnable task);

    /** Has more arguments of each kind than there are registers for. */
    synchronized native void wide(
            Runnable task, Ports other, double[][] table, long a, int b, String[] c, byte d, int e,
            double f, float g, double h, double i, double j, double k, double l, double m, float n);

    static void callWide(Runnable task) {
        WIDE.wide(task, NARROW, null, 1, 2, null, (byte) 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13);
    }

    static Runnable then(Runnable next) {
        return () -> {
            ALL_HOLD_ONE.arriveAndAwaitAdvance();
            next.run();
        };
    }

    public static void main(String[] args) throws InterruptedException {
        System.loadLibrary("ports");
        for (int i = 0; i < 30_000; i++) {
            shared(null);
            NARROW.narrow(null);
            callWide(null);
        }
        Thread first = Ready.start("shared", () -> shared(then(() -> NARROW.narrow(null))));
        Thread second = Ready.start("narrow", () -> NARROW.narrow(then(() -> callWide(null))));
        Thread third = Ready.start("wide", () -> callWide(then(() -> shared(null))));
        Ready.until(first, Thread.State.BLOCKED, "narrow");
        Ready.until(second, Thread.State.BLOCKED, "wide");
        Ready.until(third, Thread.State.BLOCKED, "shared");
        Ready.announce();
    }
}
