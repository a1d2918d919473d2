package demo;

import java.io.IOException;
import java.util.Arrays;

/**
 * Does nothing but what is dearest under a tracer, and then ends in a chosen way.
 *
 * Arguments: signals or threads; how many; and exit, fault, abort, overflow, or spawn followed by a command.
 */
public class Storm {
    static native void fault();

    static native void abort();

    static native int overflow();

    int field;

    /** In the interpreter, a null check is a SIGSEGV. */
    static int read(Storm nothing) {
        try {
            return nothing.field;
        } catch (NullPointerException expected) {
            return 0;
        }
    }

    static void end(String[] args) {
        switch (args[2]) {
            case "fault":
                fault();
                break;
            case "abort":
                abort();
                break;
            case "overflow":
                overflow();
                break;
            case "spawn":
                spawn(Arrays.copyOfRange(args, 3, args.length));
                break;
            default:
                System.out.println("done");
        }
    }

    static void spawn(String[] command) {
        try {
            System.exit(new ProcessBuilder(command).inheritIO().start().waitFor());
        } catch (IOException | InterruptedException failure) {
            throw new IllegalStateException(failure);
        }
    }

    public static void main(String[] args) throws InterruptedException {
        System.loadLibrary("storm");
        int signals = args[0].equals("signals") ? Integer.parseInt(args[1]) : 0;
        int threads = args[0].equals("threads") ? Integer.parseInt(args[1]) : 0;
        for (int i = 0; i < threads; i++) {
            Ready.start("passing", () -> {}).join();
        }
        Ready.start("worker", () -> {
            for (int i = 0; i < signals; i++) {
                read(null);
            }
            end(args);
        }).join();
    }
}
