/** What the tests of all modules share: outside programs, the public test files, and servers on loopback. */
package io.tarmill.testkit;
