package demo;

import java.util.ArrayList;
import java.util.List;

public class Compacting {
    record Link(Link next) {}

    public static void main(String[] args) throws InterruptedException {
        Object[] ballast = new Object[10_000];
        for (int i = 0; i < ballast.length; i++) {
            ballast[i] = new byte[500];
        }
        System.gc();
        List<Link> chains = new ArrayList<>();
        for (int i = 0; i < 200; i++) {
            Thread sleeper = Thread.startVirtualThread(Ready::park);
            Ready.until(() -> sleeper.getState() == Thread.State.WAITING);
            Link chain = null;
            for (int length = 0; length < 1500; length++) {
                chain = new Link(chain);
            }
            chains.add(chain);
        }
        System.out.println("READY");
        // Each hole makes all that lies after it slide.
        for (int i = 0; i < ballast.length; i++) {
            ballast[i] = null;
            System.gc();
        }
        System.out.println(chains.size());
    }
}
