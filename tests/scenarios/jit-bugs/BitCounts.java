package demo;

/** JDK-8350177: C2 counts the bits of a short, not of the int that it is widened to, in a loop that it vectorises. */
public class BitCounts {
    static void count(short[] values, short[] counts) {
        for (int i = 0; i < counts.length; i++) {
            counts[i] = (short) Integer.bitCount(values[i]);
        }
    }

    static void check(int rounds) {
        short[] values = new short[256];
        short[] counts = new short[values.length];
        java.util.Arrays.fill(values, (short) -1);
        for (int round = 0; round < rounds; round++) {
            count(values, counts);
            if (counts[100] != 32) {
                throw new AssertionError("-1 has " + counts[100] + " bits set");
            }
        }
    }

    public static void main(String[] args) {
        check(args.length > 0 ? Integer.parseInt(args[0]) : 20_000);
    }
}
