package io.tarmill.cli;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Tag;

/** A test of a rare set-up that starts many JVMs. It runs with {@code -Pall}. */
@Tag("slow")
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@interface Slow {}
