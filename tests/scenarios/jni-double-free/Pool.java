package demo;

public class Pool {
    static native void close(String text);

    public static void main(String[] args) {
        System.loadLibrary("pool");
        close("text");
    }
}
