package demo;

/** Makes one method hot. It inlines to a graph of some thousands of nodes. */
public class Mixer {
    static int[] table = new int[64];

    static int step(int x) {
        return table[x & 63] / (x | 1) + table[x >>> 26];
    }

    static int four(int x) {
        return step(step(step(step(x))));
    }

    static int mix(int x) {
        return four(four(four(four(four(four(four(four(four(four(four(four(four(four(four(four(x))))))))))))))));
    }

    public static void main(String[] args) {
        int sum = 0;
        for (int i = 0; i < 20_000; i++)
            sum += mix(i);
        System.out.println(sum);
    }
}
