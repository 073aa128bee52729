package io.tarmill.text;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SecretsTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "curl https://me:sesame@host/a",
                "export HF_TOKEN='sesame'; x",
                "get --api-key sesame a",
                "curl -H 'Authorization: Bearer sesame'",
                "-H 'X-Api-Key: sesame'",
                "https://host/a?X-Amz-Signature=sesame&b=1",
                "https://host/a?sv=1&sig=sesame"
            })
    void strikes(String line) {
        assertThat(Secrets.struck(line)).isEqualTo(line.replace("sesame", "WITHHELD"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"count --max-tokens 4096 token a.txt", "http://host:8080/a@b", "--token=$HF_TOKEN"})
    void leaves(String line) {
        assertThat(Secrets.struck(line)).isEqualTo(line);
    }
}
