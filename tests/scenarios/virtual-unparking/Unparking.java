package demo;

import java.lang.reflect.Constructor;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

public class Unparking {
    private static final AtomicInteger SUBMITTED = new AtomicInteger();

    /** A scheduler that runs its first task, and never returns from taking the second. */
    static void submit(Runnable task) {
        if (SUBMITTED.incrementAndGet() == 1) {
            Ready.start("own-carrier", task);
            return;
        }
        Ready.park();
    }

    /** After a yield, the outer frames stay in the heap. */
    static void descend(int depth, Thread sleeper) {
        if (depth > 0) {
            descend(depth - 1, sleeper);
            return;
        }
        Thread.yield();
        LockSupport.unpark(sleeper);
    }

    static void wake(Thread sleeper) {
        descend(20, sleeper);
    }

    public static void main(String[] args) throws Exception {
        Constructor<?> constructor = Class.forName("java.lang.VirtualThread")
                .getDeclaredConstructor(Executor.class, String.class, int.class, Runnable.class);
        constructor.setAccessible(true);
        Executor scheduler = Unparking::submit;
        Thread sleeper = (Thread) constructor.newInstance(scheduler, "sleeper", 0, (Runnable) Ready::park);
        sleeper.start();
        Ready.until(sleeper, Thread.State.WAITING, "park");
        Thread.ofVirtual().name("waker").start(() -> wake(sleeper));
        Ready.until(() -> SUBMITTED.get() == 2);
        Ready.announce();
    }
}
