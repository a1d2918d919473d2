package demo;

import java.io.OutputStream;
import java.net.URI;
import java.util.List;
import javax.tools.*;

/** The bug of BitCounts, in a program that has the JIT compile thousands of methods: it runs javac first. */
public class Buried {
    static JavaFileObject source(String text) {
        return new SimpleJavaFileObject(URI.create("string:///Sample.java"), JavaFileObject.Kind.SOURCE) {
            @Override
            public CharSequence getCharContent(boolean ignoreErrors) {
                return text;
            }
        };
    }

    static JavaFileManager discarding(JavaFileManager files) {
        return new ForwardingJavaFileManager<>(files) {
            @Override
            public JavaFileObject getJavaFileForOutput(Location at, String name, JavaFileObject.Kind kind, FileObject from) {
                return new SimpleJavaFileObject(URI.create("string:///" + name), kind) {
                    @Override
                    public OutputStream openOutputStream() {
                        return OutputStream.nullOutputStream();
                    }
                };
            }
        };
    }

    public static void main(String[] args) {
        StringBuilder text = new StringBuilder("import java.util.*; class Sample {");
        for (int i = 0; i < 60; i++) {
            text.append("long m" + i + "(List<String> all) { return all.stream().map(s -> s + 1).count(); }");
        }
        JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        JavaFileManager files = discarding(javac.getStandardFileManager(null, null, null));
        if (!javac.getTask(null, files, null, List.of("-proc:none"), null, List.of(source(text + "}"))).call()) {
            throw new IllegalStateException("javac failed");
        }
        BitCounts.check(20_000);
    }
}
