/** The few operations that tarmill needs of a file system, on a local disk or NFS and on Hadoop's file systems. */
package io.tarmill.store.fs;
