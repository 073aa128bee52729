/**
 * Decodes bzip2 on many cores, checking every CRC. {@link io.tarmill.bzip2.ParallelBzip2InputStream} is for big
 * streams, and {@link io.tarmill.bzip2.Bzip2} for many small ones. Each decoding step has a class named after it.
 */
package io.tarmill.bzip2;
