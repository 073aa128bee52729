package io.tarmill.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tarmill.testkit.Minio;
import io.tarmill.testkit.Programs;
import java.io.File;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.junit.jupiter.api.Test;

/** A real KDC, and an HDFS that lets nobody in without a ticket. Both listen on loopback. */
class KerberosIT extends ShellTestBase {
    @Test
    @Slow
    void theDriverAndAnExecutorLogInWithTheUsersTicket() throws Exception {
        startKdc();
        shell.env.put("TESTS", System.getProperty("java.class.path"));
        shell.startScript("exec java -XX:TieredStopAtLevel=1 -Djava.security.krb5.conf=krb5.conf -cp \"$TESTS\" '"
                        + SecureHdfs.class.getName() + "'")
                .awaitErr("HDFS is up");
        shell.env.put("HADOOP_CONF_DIR", shell.folder + "/site");
        shell.numberedArchive(3);

        assertThat(shell.tarmill("status hdfs:///w").expect(3).err()).contains("no valid Kerberos ticket", "kinit");

        shell.sh("kinit -kt keytab hdfs/localhost");
        // Idle connections end at once, so the driver has to log in again after Spark has started.
        shell.tarmill("run in.tar hdfs:///w --pool 127.0.0.1 --slots 1 --conf ipc.client.connection.maxidletime=50"
                        + " --stdout n -- cat")
                .expect(0);
        assertThat(shell.tarmill("cat hdfs:///w f0003 n").expect(0).out()).isEqualTo("n 3\n");
    }

    private void startKdc() throws Exception {
        Stream.of("kdb5_util", "kadmin.local", "krb5kdc", "kinit").forEach(Programs::require);
        String settings = shell.write("krb5.conf", """
                [libdefaults]
                default_realm = TEST
                dns_lookup_kdc = false
                dns_lookup_realm = false
                udp_preference_limit = 1
                [realms]
                TEST = {
                  kdc = 127.0.0.1:%1$d
                  kdc_listen = 127.0.0.1:%1$d
                  kdc_tcp_listen = 127.0.0.1:%1$d
                  database_name = %2$s/principals
                  key_stash_file = %2$s/stash
                }
                [logging]
                kdc = STDERR
                """.formatted(Minio.freePort(), shell.folder))
                .toString();
        shell.env.putAll(Map.of(
                "KRB5_CONFIG",
                settings,
                "KRB5_KDC_PROFILE",
                settings,
                "KRB5CCNAME",
                "FILE:" + shell.folder + "/ticket"));
        shell.sh("kdb5_util create -s -P test && kadmin.local addprinc -randkey hdfs/localhost"
                + " && kadmin.local ktadd -k keytab hdfs/localhost");
        shell.startScript("exec krb5kdc -n").awaitErr("commencing operation");
    }

    /** Runs in a JVM of its own, since Hadoop's security settings hold for a whole JVM. It writes the site file. */
    static final class SecureHdfs {
        public static void main(String[] args) throws Exception {
            Configuration site = new Configuration(false);
            site.set("hadoop.security.authentication", "kerberos");
            site.set("hadoop.security.auth_to_local", "RULE:[2:$1]");
            site.set("dfs.data.transfer.protection", "authentication");
            site.set("dfs.namenode.kerberos.principal", "hdfs/localhost@TEST");
            Configuration server = new Configuration();
            server.addResource(site);
            server.set("dfs.datanode.kerberos.principal", "hdfs/localhost@TEST");
            server.set("dfs.web.authentication.kerberos.principal", "hdfs/localhost@TEST");
            server.set("dfs.namenode.keytab.file", new File("keytab").getAbsolutePath());
            server.set("dfs.datanode.keytab.file", new File("keytab").getAbsolutePath());
            server.set("dfs.block.access.token.enable", "true");
            server.set("ignore.secure.ports.for.testing", "true");
            MiniDFSCluster hdfs = new MiniDFSCluster.Builder(server, new File("hdfs").getAbsoluteFile()).build();
            site.set("fs.defaultFS", hdfs.getURI().toString());
            try (Writer out = Files.newBufferedWriter(
                    Files.createDirectory(Path.of("site")).resolve("core-site.xml"))) {
                site.writeXml(out);
            }
            System.err.println("HDFS is up");
            Thread.currentThread().join();
        }
    }
}
