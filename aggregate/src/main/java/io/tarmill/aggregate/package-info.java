/**
 * Folds the outputs of a job into aggregates, and writes its reports. Spark tasks make a partial for each fixed run of
 * inputs and merge those as a tree; a partial is named by its content, so only what changed is made again.
 */
package io.tarmill.aggregate;
