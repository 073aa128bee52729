/**
 * The Java API. With {@link io.tarmill.store.TarmillException}, {@link io.tarmill.exec.Processor}, {@link
 * io.tarmill.aggregate.Reducer} and {@code io.tarmill.bzip2}, it is all that later releases keep unchanged.
 */
package io.tarmill;
