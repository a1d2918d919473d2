package demo;

public class Copier {
    static native void copy(String text);

    public static void main(String[] args) {
        System.loadLibrary("copier");
        copy("text");
    }
}
