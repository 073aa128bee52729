/**
 * The workspace: the catalog of inputs, each job's ledger of attempts, and the leases that give each one writer.
 * The stages know each other only through it. The stored format is described in docs/format.md. Not public API.
 */
package io.tarmill.store;
