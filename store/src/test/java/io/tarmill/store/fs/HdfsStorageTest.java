package io.tarmill.store.fs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarmill.testkit.Minio;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HdfsStorageTest extends StorageContract {
    private static MiniDFSCluster cluster;

    @BeforeAll
    static void start(@TempDir Path folder) throws IOException {
        cluster = new MiniDFSCluster.Builder(new Configuration(), folder.toFile()).build();
    }

    @AfterAll
    static void stop() {
        cluster.shutdown();
    }

    @Override
    Storage fresh(String name) throws IOException {
        return Storage.at(cluster.getURI() + "/" + name, Map.of());
    }

    @Test
    void anUnreachableNameNodeIsOneLine() {
        assertThatThrownBy(() -> Storage.at("hdfs://127.0.0.1:" + Minio.freePort() + "/w", Map.of()))
                .hasMessageMatching("cannot reach hdfs://.*: the server cannot be reached.*");
    }

    @Test
    void findsTheClusterThroughItsSiteFile(@TempDir Path conf) throws IOException {
        storage.create("x", new byte[] {1});
        Files.writeString(
                conf.resolve("core-site.xml"),
                "<configuration><property><name>fs.defaultFS</name><value>" + cluster.getURI()
                        + "</value></property></configuration>");
        Map<String, String> keys = HadoopSettings.resolve(Map.of(), Map.of("HADOOP_CONF_DIR", conf.toString()));
        String withoutHost = storage.describe("").replace(cluster.getURI().toString(), "hdfs://");
        assertThat(Storage.at(withoutHost, keys).readAll("x")).containsExactly(1);
    }
}
