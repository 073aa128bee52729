package io.tarmill.ingest.web;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WebAddressTest {
    @ParameterizedTest
    @ValueSource(strings = {"skip=0", "sku=1", "author=a", "authors=a", "st=CA", "sp=2"})
    void anOrdinaryParameterIsPartOfWhatIsAskedFor(String parameter) {
        assertThat(WebAddress.digestOfQuery("https://h/t?" + parameter))
                .isNotEmpty()
                .isNotEqualTo(WebAddress.digestOfQuery("https://h/t?" + parameter + "0"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "auth=1",
                "Authorization=1",
                "oauth_token=1",
                "X-Amz-Date=1&X-Amz-Signature=2",
                "sp=r&st=1&skoid=2&sig=3"
            })
    void aSignatureIsNot(String signature) {
        assertThat(WebAddress.digestOfQuery("https://h/t?page=1&" + signature))
                .isEqualTo(WebAddress.digestOfQuery("https://h/t?page=1"));
    }
}
