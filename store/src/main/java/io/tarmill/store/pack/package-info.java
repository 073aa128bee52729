/**
 * Packs: ordinary .tar.zst files, cut into independent frames and ending in an index, so that one ranged read gets any
 * member.
 */
package io.tarmill.store.pack;
