package io.tarmill.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tarmill.store.fs.Storage;
import io.tarmill.testkit.Minio;
import io.tarmill.testkit.Programs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** HDFS and S3 as the source, the workspace and the target of an export. */
class RemoteStorageIT extends ShellTestBase {
    @Test
    void onS3SetUpByTheAwsVariables(@TempDir Path server) throws Exception {
        try (Minio minio = new Minio(server)) {
            shell.env.putAll(Map.of(
                    "AWS_ENDPOINT_URL",
                    minio.conf().get("fs.s3a.endpoint"),
                    "AWS_REGION",
                    "us-east-1",
                    "AWS_ACCESS_KEY_ID",
                    Minio.ACCESS_KEY,
                    "AWS_SECRET_ACCESS_KEY",
                    Minio.SECRET_KEY));
            String key = "fs.s3a.aws.credentials.provider";
            String conf = " --conf " + key + "=" + minio.conf().get(key);
            everyCommandWorks("s3://bucket", minio.conf(), conf);

            // The launcher's warm-up got as far as reading its stand-in's answer.
            assertThat(shell.sh("grep -l ListObjectsV2Response \"$XDG_CACHE_HOME\"/tarmill/*s3.jsa"))
                    .isNotEmpty();

            Storage bucket = Storage.at("s3://bucket", minio.conf());
            for (Storage.Item item : bucket.list("w")) {
                assertThat(bucket.readAll(item.path())).asString(UTF_8).doesNotContain(Minio.SECRET_KEY);
            }
            shell.env.put("AWS_SECRET_ACCESS_KEY", "not-the-key");
            assertThat(shell.tarmill("status s3://bucket/w" + conf).expect(3).err())
                    .contains("the secret key is wrong");
            assertThat(shell.sh("grep -rl -e " + Minio.SECRET_KEY + " -e not-the-key . || true"))
                    .isEmpty();
        }
    }

    @Test
    void onHdfsSetUpByItsSiteFile(@TempDir Path server) throws Exception {
        try (MiniDFSCluster hdfs = new MiniDFSCluster.Builder(new Configuration(), server.toFile()).build()) {
            shell.write(
                    "site/core-site.xml",
                    "<configuration><property><name>fs.defaultFS</name><value>" + hdfs.getURI()
                            + "</value></property></configuration>");
            shell.env.put("HADOOP_CONF_DIR", shell.folder + "/site");
            everyCommandWorks("hdfs://", Map.of("fs.defaultFS", hdfs.getURI().toString()), "");
        }
    }

    private void everyCommandWorks(String root, Map<String, String> keys, String conf) throws Exception {
        Programs.require("bzip2");
        shell.numberedArchive(20);
        shell.sh("cp in.tar plain.tar; bzip2 in.tar");
        Storage storage = Storage.at(root + "/", keys);
        storage.create("parts/a.tar.bz2", Files.readAllBytes(shell.folder.resolve("in.tar.bz2")));
        String work = root + "/w" + conf;

        shell.tarmill("run '" + root + "/parts/*.bz2' " + work + " --stdout n --reduce n=concat -- grep -v 7")
                .expect(1);
        assertThat(shell.tarmill("logs " + work + " a.tar.bz2/f0007").expect(0).out())
                .contains("attempt 3 of 3");
        shell.tarmill("retry " + work + " -- cat").expect(0);

        assertThat(storage.readAll("w/jobs/main/aggregate/n")).asString(UTF_8).isEqualTo(Shell.allNumbered(20));
        assertThat(shell.tarmill("cat " + work + " a.tar.bz2/f0007 n").out()).isEqualTo("n 7\n");
        shell.tarmill("verify " + work).expect(0);
        shell.tarmill("export " + work + " " + root + "/loose --inputs").expect(0);
        shell.tarmill("ingest " + root + "/loose/a.tar.bz2 again" + conf).expect(0);
        shell.sh("\"$TARMILL\" export again back --inputs && diff -r in back");

        storage.create("left/b.tar", Files.readAllBytes(shell.folder.resolve("plain.tar")));
        storage.create("left/c.txt", "n 21\n".getBytes(UTF_8));
        String inPlace = "run '" + root + "/left/*' left --no-copy --stdout n --reduce n=concat" + conf + " -- cat";
        shell.tarmill(inPlace).expect(0);
        assertThat(shell.read("left/jobs/main/aggregate/n")).isEqualTo(Shell.allNumbered(21));
        assertThat(shell.folder.resolve("left/inputs")).doesNotExist();
        storage.replace("left/c.txt", "n 22\n".getBytes(UTF_8));
        assertThat(shell.tarmill("verify left" + conf).expect(3).lines())
                .singleElement()
                .asString()
                .startsWith("c.txt");
    }
}
