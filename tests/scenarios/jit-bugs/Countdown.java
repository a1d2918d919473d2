package demo;

/** JDK-8166742: C2 divides the stride of one loop variable by that of another, and here the quotient overflows. */
public class Countdown {
    static int parity(int from) {
        int sign = 0;
        for (int i = from; i > 0; i--) {
            sign += Integer.MIN_VALUE;
        }
        return sign;
    }

    public static void main(String[] args) {
        for (int round = 0; round < 30_000; round++) {
            parity(100);
        }
    }
}
