package io.tarmill.store.fs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarmill.testkit.Minio;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class S3StorageTest extends StorageContract {
    private static Minio minio;

    @BeforeAll
    static void start(@TempDir Path folder) throws Exception {
        minio = new Minio(folder);
    }

    @AfterAll
    static void stop() {
        if (minio != null) {
            minio.close();
        }
    }

    @Override
    Storage fresh(String name) throws IOException {
        return Storage.at("s3a://" + Minio.BUCKET + "/" + name, minio.conf());
    }

    @Test
    void bothSchemesReachTheSameObjects() throws IOException {
        storage.create("a:b", new byte[] {1});
        Storage plain = Storage.at(storage.describe("").replace("s3a:", "s3:"), minio.conf());
        assertThat(plain.list("")).extracting(Storage.Item::path).containsExactly("a:b");
    }

    @ParameterizedTest
    @CsvSource({
        "bucket, fs.s3a.secret.key, not-the-secret, the secret key is wrong",
        "bucket, spark.hadoop.fs.s3a.access.key, nobody, the server does not know the access key",
        "absent, fs.s3a.endpoint.region, us-east-1, the bucket does not exist"
    })
    void aWrongSettingIsOneLine(String bucket, String key, String value, String cause) {
        Map<String, String> conf = new HashMap<>(minio.conf());
        conf.remove(key.replace("spark.hadoop.", ""));
        conf.put(key, value);
        assertThatThrownBy(() -> Storage.at("s3a://" + bucket + "/w", conf))
                .hasMessageMatching("cannot reach s3a://" + bucket + "/w: " + cause + ".*")
                .hasMessageNotContaining("not-the-secret");
    }

    @Test
    void anUnreachableEndpointIsOneLine() throws IOException {
        Map<String, String> conf = new HashMap<>(minio.conf());
        conf.put("fs.s3a.endpoint", "http://127.0.0.1:" + Minio.freePort());
        assertThatThrownBy(() -> Storage.at("s3a://bucket/w", conf))
                .hasMessageMatching(".*: the server cannot be reached.*");
    }

    @Test
    void credentialsInTheAddressAreRefusedWithoutBeingShown() {
        assertThatThrownBy(() -> Storage.at("s3a://id:hush/hush@bucket/w", minio.conf()))
                .hasMessageContaining("must not hold credentials")
                .hasMessageNotContaining("hush");
    }

    @Test
    void confWinsOverTheAwsVariables() {
        Map<String, String> env =
                Map.of("AWS_ACCESS_KEY_ID", "id", "AWS_REGION", "eu-west-1", "AWS_ENDPOINT_URL", "http://127.0.0.1:1");
        assertThat(HadoopSettings.resolve(Map.of("spark.hadoop.fs.s3a.endpoint.region", "here"), env))
                .containsEntry("fs.s3a.access.key", "id")
                .containsEntry("fs.s3a.endpoint", "http://127.0.0.1:1")
                .containsEntry("fs.s3a.path.style.access", "true")
                .containsEntry("fs.s3a.endpoint.region", "here");
    }
}
