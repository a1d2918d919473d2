package demo;

import java.util.Random;

/**
 * JDK-8349637: with AVX2, C2 finds an int's highest bit by way of a float, which rounds some values up to the next power
 * of two. The data is random, and holds such a value in about one run in five.
 */
public class Widths {
    static void measure(int[] values, int[] zeros) {
        for (int i = 0; i < zeros.length; i++) {
            zeros[i] = Integer.numberOfLeadingZeros(values[i]);
        }
    }

    public static void main(String[] args) {
        int bits = 21 + new Random().nextInt(5);
        int[] values = new int[256];
        int[] zeros = new int[values.length];
        java.util.Arrays.fill(values, (1 << bits) - 1);
        for (int round = 0; round < 20_000; round++) {
            measure(values, zeros);
            if (zeros[100] != 32 - bits) {
                throw new AssertionError("wrong width in round " + round);
            }
        }
    }
}
