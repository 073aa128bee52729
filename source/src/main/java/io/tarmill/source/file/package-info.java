/** The bytes of one file, on a disk, HDFS, S3, a web server or FTP: which version it is, and how it is read. */
package io.tarmill.source.file;
