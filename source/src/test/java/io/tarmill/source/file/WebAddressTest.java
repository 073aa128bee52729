package io.tarmill.source.file;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WebAddressTest {
    @ParameterizedTest
    @ValueSource(strings = {"skip=0", "sku=1", "author=a", "authors=a", "st=CA", "sp=2"})
    void anOrdinaryParameterIsPartOfWhatIsAskedFor(String parameter) {
        assertThat(QueryDigests.lasting(parameter)).isNotEmpty().isNotEqualTo(QueryDigests.lasting(parameter + "0"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"auth=1", "Authorization=1", "token=1", "policy_id=1", "expires=1", "sig=1"})
    void whatMayBeATokenLeavesTheKeyAndStillTellsFilesApart(String token) {
        assertThat(QueryDigests.lasting("page=1&" + token)).isEqualTo(QueryDigests.lasting("page=1"));
        assertThat(QueryDigests.exact("page=1&" + token)).isNotEqualTo(QueryDigests.exact("page=1&" + token + "0"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "X-Amz-Date=1&X-Amz-Signature=2",
                "X-Goog-Expires=1&X-Goog-Signature=2",
                "AWSAccessKeyId=1&Expires=2&Signature=3",
                "Policy=1&Signature=2&Key-Pair-Id=3",
                "sp=r&st=1&sv=1&skoid=2&sig=3"
            })
    void aSignatureIsNoPartOfWhatIsAskedFor(String signature) {
        assertThat(QueryDigests.exact("page=1&" + signature)).isEqualTo(QueryDigests.exact("page=1"));
        assertThat(QueryDigests.lasting("page=1&" + signature)).isEqualTo(QueryDigests.lasting("page=1"));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "attachment; filename=a b.csv|a b.csv",
                "attachment; filename=\"a;\\\"b\"; size=1|a;\"b",
                "attachment; filename=\"x\"; FILENAME*=UTF-8''gr%C3%BCn+1.txt|grün+1.txt",
                "inline; filename=\"../../etc/passwd\"|passwd",
                "attachment; filename*=utf-8'en'..%2F..%5Ca%0Ab|a_b",
                "attachment; filename=\"..\"|``",
                "inline|``"
            })
    void anOfferedNameIsOnePartOfAPath(String header, String name) {
        assertThat(OfferedName.in(header)).isEqualTo(name);
    }
}
