/** Reading a workspace for people: status, failures in groups, export and verify. None of it starts Spark. */
package io.tarmill.store.view;
