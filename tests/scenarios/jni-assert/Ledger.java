package demo;

public class Ledger {
    static native void post(String text);

    public static void main(String[] args) {
        System.loadLibrary("ledger");
        post("text");
    }
}
