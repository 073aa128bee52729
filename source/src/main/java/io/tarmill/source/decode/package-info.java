/** Decompresses, on all cores where the format allows it. */
package io.tarmill.source.decode;
