package io.tarmill.tables;

import java.io.InputStream;
import java.util.Map;

/**
 * One file's output, on its way to a reducer.
 *
 * @param row the values of its input, if that is a row of a table; else none
 */
public record OutputFile(int unit, String file, long size, InputStream bytes, Map<String, String> row) {}
