package demo;

import java.util.ArrayList;
import java.util.List;

public class Hoard {
    static final List<byte[]> KEPT = new ArrayList<>();

    static void keep() {
        KEPT.add(new byte[1 << 20]);
    }

    public static void main(String[] args) {
        while (KEPT.size() < 90)
            keep();
    }
}
