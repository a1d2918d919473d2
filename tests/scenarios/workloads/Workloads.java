package demo;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/** Arguments: the workloads to repeat for ever, each on a thread of its name. */
public class Workloads {
    private static final AtomicLong ROUNDS = new AtomicLong();
    private static final Object[] SURVIVORS = new Object[4096];
    private static volatile Object sink;

    static Object javac() throws Exception {
        StringBuilder text = new StringBuilder("import java.util.*; class Sample {");
        for (int i = 0; i < 40; i++) {
            text.append("<T extends Comparable<T>> long m").append(i).append("(List<T> items) {")
                .append("return items.stream().sorted().map(x -> x + \"\").filter(String::isEmpty).count(); }");
        }
        JavaFileObject source = new SimpleJavaFileObject(URI.create("m:///Sample.java"), JavaFileObject.Kind.SOURCE) {
            @Override
            public CharSequence getCharContent(boolean lenient) {
                return text + "}";
            }
        };
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        try (JavaFileManager files = new Discarding(compiler.getStandardFileManager(null, null, null))) {
            return compiler.getTask(null, files, null, null, null, Collections.singleton(source)).call();
        }
    }

    static final class Discarding extends ForwardingJavaFileManager<JavaFileManager> {
        Discarding(JavaFileManager files) {
            super(files);
        }

        @Override
        public JavaFileObject getJavaFileForOutput(Location place, String name, JavaFileObject.Kind kind, FileObject from) {
            return new SimpleJavaFileObject(URI.create("m:///Out.class"), kind) {
                @Override
                public OutputStream openOutputStream() {
                    return new ByteArrayOutputStream();
                }
            };
        }
    }

    static Object streams() {
        return IntStream.range(0, 2_000).mapToObj(i -> "item" + Math.round(Math.sin(i) * Math.log(i + 1) * 100))
            .filter(name -> name.indexOf('7') < 0).sorted()
            .collect(Collectors.groupingBy(String::length, Collectors.joining(",")));
    }

    static int fall(int depth, Object lock) {
        if (depth == 0) {
            throw new IllegalArgumentException();
        }
        synchronized (lock) {
            return fall(depth - 1, lock) + 1;
        }
    }

    static int overflow(int depth) {
        return overflow(depth + 1) + 1;
    }

    static Object exceptions() {
        int caught = 0;
        for (int i = 0; i < 30_000; i++) {
            try {
                caught += i % 3 == 0 ? fall(i % 17, SURVIVORS) : 7 / (i % 3 - 1) + ((int[]) null).length;
            } catch (RuntimeException expected) {
                caught++;
            }
        }
        try {
            return overflow(0);
        } catch (StackOverflowError expected) {
            return caught;
        }
    }

    /** Loaded anew for each round, so that it is compiled, surprised and unloaded again and again. */
    public static final class Fickle implements IntUnaryOperator {
        static int pick(int value, int surprise) {
            switch (value < 30_000 ? 0 : surprise) {
                case 1: return value * 3;
                case 2: return value / 7;
                case 3: return String.valueOf(value).length();
                default: return value + 1;
            }
        }

        @Override
        public int applyAsInt(int surprise) {
            int sum = 0;
            for (int i = 0; i < 60_000; i++) {
                sum += pick(i, surprise);
            }
            return sum;
        }
    }

    static Object deoptimization() throws Exception {
        URL[] path = {Workloads.class.getProtectionDomain().getCodeSource().getLocation()};
        try (URLClassLoader loader = new URLClassLoader(path, null)) {
            IntUnaryOperator fickle = (IntUnaryOperator) loader.loadClass(Fickle.class.getName()).getConstructor().newInstance();
            int sum = 0;
            for (int i = 0; i < 40; i++) {
                sum += fickle.applyAsInt(i / 10);
            }
            return sum;
        }
    }

    static Object allocation() {
        Map<Integer, List<long[]>> map = new HashMap<>();
        for (int i = 0; i < 20_000; i++) {
            map.computeIfAbsent(i % 97, key -> new ArrayList<>()).add(new long[i % 13]);
            SURVIVORS[i * 31 % SURVIVORS.length] = i % 64 == 0 ? Arrays.copyOf(new Object[300], 600) : new int[2][3];
        }
        return map;
    }

    public static long twice(long value) {
        return 2 * value;
    }

    static Object handles() throws Exception {
        MethodHandle twice = MethodHandles.lookup().findStatic(Workloads.class, "twice", MethodType.methodType(long.class, long.class));
        MethodHandle composed = MethodHandles.filterReturnValue(twice, twice);
        long sum = 0;
        try {
            for (long i = 0; i < 20_000; i++) {
                sum += (long) composed.invokeExact(i) + (Long) Workloads.class.getMethod("twice", long.class).invoke(null, i);
            }
        } catch (Throwable unexpected) {
            throw new AssertionError(unexpected);
        }
        return sum;
    }

    /** Never compiled, so that each call to it passes from compiled code to the interpreter and back. */
    static int interpreted(int value) {
        return value;
    }

    static Object adapters() {
        int sum = 0;
        for (int i = 0; i < 100_000; i++) {
            sum += interpreted(i);
        }
        return sum;
    }

    static Callable<Object> workload(String name) {
        switch (name) {
            case "javac": return Workloads::javac;
            case "streams": return Workloads::streams;
            case "exceptions": return Workloads::exceptions;
            case "deoptimization": return Workloads::deoptimization;
            case "allocation": return Workloads::allocation;
            case "handles": return Workloads::handles;
            case "adapters": return Workloads::adapters;
            default: throw new IllegalArgumentException(name);
        }
    }

    static void repeat(Callable<Object> workload) {
        try {
            while (true) {
                sink = workload.call();
                ROUNDS.incrementAndGet();
            }
        } catch (Exception unexpected) {
            throw new AssertionError(unexpected);
        }
    }

    public static void main(String[] args) throws InterruptedException {
        for (String name : args) {
            Callable<Object> workload = workload(name);
            Ready.start(name, () -> repeat(workload));
        }
        Ready.until(() -> ROUNDS.get() > 0);
        Ready.announce();
    }
}
