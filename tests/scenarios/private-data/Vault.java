package demo;

import java.nio.charset.StandardCharsets;

public class Vault {
    static byte[][] neighbours = new byte[2][];

    /** Built at run time, so that it is in the heap alone and not among the class's constants. */
    static byte[] secret() {
        return new StringBuilder("paeh-eht-ni-rekram").reverse().toString().getBytes(StandardCharsets.US_ASCII);
    }

    static void guard(Object lock, byte[] held) {
        synchronized (lock) {
            Ready.park();
        }
        System.out.println(held.length);
    }

    public static void main(String[] args) throws InterruptedException {
        System.getenv();
        neighbours[0] = secret();
        String name = new String("guard".toCharArray());
        byte[] lock = secret();
        Thread guard = Ready.start(name, () -> guard(lock, secret()));
        neighbours[1] = secret();
        Ready.until(guard, Thread.State.WAITING, "guard");
        Ready.announce();
    }
}
