package demo;

import java.util.Objects;

/** JDK-8324121: C2 divides by the product of a long loop's stride and an index's scale, which here overflows to 0. */
public class Offsets {
    static long sum(long from, long to, long length) {
        long sum = 0;
        for (long i = from; i < to; i += 4) {
            sum += Objects.checkIndex(i * (1L << 62) + 1, length);
        }
        return sum;
    }

    public static void main(String[] args) {
        for (int round = 0; round < 20_000; round++) {
            sum(0, 400, 10);
        }
    }
}
