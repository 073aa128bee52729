package io.tarmill.store.pack;

import java.io.IOException;

/** Stored bytes do not match their checksum, or are cut short. */
public final class DamagedException extends IOException {
    private static final long serialVersionUID = 1L;

    private final String finding;

    public DamagedException(String address, String how) {
        super(address + " is damaged (" + how + "). Run `tarmill verify` on the workspace;"
                + " the next `tarmill run` then makes the damaged part again");
        finding = address + " is damaged (" + how + ")";
    }

    /** What is damaged and how, without the advice. */
    public String finding() {
        return finding;
    }
}
