package io.tarmill.store.fs;

/** The machine that this process runs on. */
public final class ThisHost {
    public static final String NAME =
            KernelFiles.text("/proc/sys/kernel/hostname").strip();

    private ThisHost() {}
}
