package demo;

public class Greeter {
    static native void greet(String text);

    public static void main(String[] args) {
        System.loadLibrary("greeter");
        greet(null);
    }
}
