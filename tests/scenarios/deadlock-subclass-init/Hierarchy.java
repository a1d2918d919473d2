package demo;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

public class Hierarchy {
    static final CountDownLatch IN_PARENT = new CountDownLatch(1);
    static final CountDownLatch BEFORE_CHILD = new CountDownLatch(2);

    static void makeChild() {
        BEFORE_CHILD.countDown();
        new Child();
    }

    /** No Java state shows a wait for another thread's initialiser, so this gives the other time to get there. */
    static void letOtherGoFirst() {
        Ready.until(() -> BEFORE_CHILD.getCount() == 1);
        LockSupport.parkNanos(500_000_000);
    }

    public static void main(String[] args) throws Exception {
        Class.forName("demo.Child", false, Hierarchy.class.getClassLoader());
        Ready.start("parent-first", () -> new Parent());
        IN_PARENT.await();
        Ready.start("child-first", Hierarchy::makeChild);
        BEFORE_CHILD.await();
        Ready.announce();
    }
}

class Parent {
    static {
        Hierarchy.IN_PARENT.countDown();
        Hierarchy.letOtherGoFirst();
        Hierarchy.makeChild();
    }
}

class Child extends Parent {}
