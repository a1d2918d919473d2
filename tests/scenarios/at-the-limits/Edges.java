package demo;

/** Threads on either side of a limit of the walk, each named after what it has. */
public class Edges {
    static {
        System.loadLibrary("edges");
    }

    /** Calls `descend`, from a frame that claims to have no caller. */
    static native void breakChain(int gaps);

    static void descend(int gaps) {
        if (gaps == 0) {
            Ready.park();
        }
        breakChain(gaps - 1);
    }

    static void rest(String name, Runnable body) {
        Thread thread = Ready.start(name, body);
        Ready.until(() -> thread.getState() == Thread.State.WAITING);
    }

    static String repeated(char letter, int count) {
        return new String(new char[count]).replace('\0', letter);
    }

    public static void main(String[] args) throws InterruptedException {
        rest("32-gaps", () -> descend(32));
        rest("33-gaps", () -> descend(33));
        rest(repeated('a', 65536), Ready::park);
        rest(repeated('b', 65537), Ready::park);
        Ready.announce();
    }
}
