/** What a machine gives a program besides its files: the variables of a setup, a container, and installed software. */
package io.tarmill.exec.environment;
