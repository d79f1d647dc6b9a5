package dev.throttlelab.runtime.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.throttlelab.input.manifests.KubeObject;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.ClusterSettings;
import dev.throttlelab.search.KustomizePatch;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OwnManifestsTest {
    private static final String FILES = """
            apiVersion: apps/v1
            kind: StatefulSet
            metadata: {name: db, namespace: prod, finalizers: [example.com/keep]}
            spec:
              volumeClaimTemplates: [{metadata: {name: data}, spec: {}}]
              template:
                spec:
                  priorityClassName: high
                  affinity: null
                  resources: {limits: {cpu: 2}}
                  containers:
                    - {name: db, resources: {requests: {cpu: 500m, memory: 1Gi}}}
                    - {name: exporter, resources: null}
            ---
            {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: db}}
            ---
            # db.throttlelab-run.svc
            {apiVersion: v1, kind: Secret, metadata: {name: url}, data: {url: ZGIudGhyb3R0bGVsYWItcnVuLnN2Yw==}}
            """;

    @TempDir
    private Path folder;

    @Test
    void theCopyIsInTheRunsNamespaceUnderTheCellsLimits() throws IOException {
        OwnManifests own = own(FILES, 2, "limits: {cpus: 0.3, memory: 64Mi}");
        List<OwnManifests.Request> requests = own.requests("own", List.of("node"), null);

        assertThat(requests)
                .extracting(OwnManifests.Request::path)
                .containsExactly("/api/v1/namespaces/own/secrets", "/apis/apps/v1/namespaces/own/statefulsets");
        // db.own.svc
        assertThat(requests.get(0).body()).contains("ZGIub3duLnN2Yw==");
        assertThat(requests.get(1).body()).doesNotContain("prod", "finalizers", "priorityClassName");
        StatefulSet set = SampleObjects.object(requests.get(1).body(), StatefulSet.class);
        PodSpec pod = set.getSpec().getTemplate().getSpec();
        assertThat(set.getSpec().getReplicas()).isEqualTo(2);
        assertThat(pod.getResources()).isNull();
        assertThat(pod.getContainers())
                .extracting(each -> each.getResources().getLimits() + " "
                        + each.getResources().getRequests())
                .containsExactly(
                        "{cpu=300m, memory=67108864} {cpu=299m, memory=67108864}", "{cpu=2000m} {cpu=1000m, memory=0}");
        assertThat(own.departures())
                .hasSize(3)
                .contains("without the HorizontalPodAutoscaler db")
                .anyMatch(clause -> clause.contains("pod-level limits of db"));
    }

    @Test
    void inAGateAWorkloadJoinsItsOtherVersionOnOneNode() throws IOException {
        String spread = FILES.replace("affinity: null", "affinity: {podAntiAffinity: {}}");
        String body =
                own(spread, 2, "").requests("own", List.of(), "run1").get(1).body();

        var template = SampleObjects.object(body, StatefulSet.class).getSpec().getTemplate();
        assertThat(template.getSpec().getAffinity().getPodAntiAffinity()).isNull();
        assertThat(template.getSpec()
                        .getAffinity()
                        .getPodAffinity()
                        .getRequiredDuringSchedulingIgnoredDuringExecution())
                .singleElement()
                .satisfies(term -> {
                    assertThat(term.getNamespaceSelector().getMatchLabels())
                            .containsEntry(ClusterResources.RUN, "run1");
                    assertThat(term.getLabelSelector().getMatchLabels())
                            .isNotEmpty()
                            .isEqualTo(template.getMetadata().getLabels());
                });
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            limits: {cpu: 1}                        | cpus: 0.3             | {cpu=300m} {cpu=300m}
            limits: {cpu: 1}                        | cpus: 8               | {cpu=8000m} {cpu=1000m}
            limits: {cpu: 1}                        | cpus: none            | {} {cpu=1000m}
            limits: {cpu: 1}                        | cpus: 2, request: 2   | {cpu=2000m} {cpu=2000m}
            limits: {cpu: 1}, requests: {cpu: 200m} | cpus: 8               | {cpu=8000m} {cpu=200m}
            limits: {cpu: 1}, requests: {cpu: 200m} | cpus: 0.2             | {cpu=200m} {cpu=199m}
            limits: {}                              | cpus: 8               | {cpu=8000m} {cpu=0m}
            limits: {}                              | cpus: none            | {} {}
            """)
    void aChangedLimitNeverRaisesTheRequestInTheRunOrInItsPatch(String files, String plan, String expected)
            throws IOException {
        OwnManifests own = own(
                "{apiVersion: v1, kind: Pod, metadata: {name: db}, spec: {containers: [{name: db, resources: {" + files
                        + "}}]}}",
                1,
                "limits: {" + plan + "}");
        List<String> pods = new ArrayList<>(
                List.of(own.requests("own", List.of(), null).get(0).body()));
        if (!own.cell().limits().equals(own.cell().services().get(0).today())) {
            pods.add(KustomizePatch.text(own.cell()).replace("cpu: null", ""));
        }

        assertThat(pods)
                .map(text -> SampleObjects.object(text, Pod.class)
                        .getSpec()
                        .getContainers()
                        .get(0)
                        .getResources())
                .allSatisfy(set ->
                        assertThat(set.getLimits() + " " + set.getRequests()).isEqualTo(expected));
    }

    @Test
    void thePatchAsksForTheMemoryThatTheRunDidAndSaysHowManyReplicasItHad() throws IOException {
        assertThat(KustomizePatch.text(
                        own(FILES, 2, "limits: {cpus: 0.3, memory: 64Mi}").cell()))
                .containsSubsequence(
                        "# measured with 2 replicas",
                        "requests: {cpu: 299m, memory: 67108864}",
                        "requests: {cpu: 1000m, memory: 0}");
    }

    @Test
    void aPlanListsEverythingThatIsRefused() {
        assertThatThrownBy(() -> own(
                        FILES.replace("affinity: null", "hostPID: true")
                                + "---\n{apiVersion: v1, kind: PersistentVolume, metadata: {name: disk}}",
                        1,
                        ""))
                .isInstanceOf(BadPlanException.class)
                .hasMessageContainingAll("StatefulSet db has hostPID", "PersistentVolume disk is cluster-wide");
    }

    @ParameterizedTest
    @CsvSource({
        "true, disks, Delete, other, ''",
        "false, disks, Delete, other, no storage class would make a new one",
        "true, kubernetes.io/no-provisioner, Delete, other, no storage class would make a new one",
        "true, disks, Retain, other, would keep it after the run",
        "true, disks, Delete, usual, the existing volume old"
    })
    void aClaimNeedsAVolumeThatIsMadeAndDeletedWithIt(
            String isDefault, String provisioner, String reclaim, String classOfFreeVolume, String why)
            throws IOException {
        StorageClass usual = SampleObjects.object("""
                metadata: {name: usual, annotations: {storageclass.kubernetes.io/is-default-class: '%s'}}
                provisioner: %s
                reclaimPolicy: %s
                """.formatted(isDefault, provisioner, reclaim), StorageClass.class);
        PersistentVolume free = SampleObjects.object(
                "metadata: {name: old}\nspec: {storageClassName: " + classOfFreeVolume + "}", PersistentVolume.class);
        List<KubeObject> objects = own(FILES, 1, "").applied();

        assertThat(new StorageCheck(List.of(usual), List.of(free)).refusals(objects))
                .hasSize(why.isEmpty() ? 0 : 1)
                .allMatch(reason -> reason.startsWith("StatefulSet db") && reason.contains(why));
    }

    @Test
    void aProfilesFlagsComeAfterEverySourceOfAVariableAndTheImagesValueBeforeThem() throws IOException {
        String files = """
                apiVersion: v1
                kind: Pod
                metadata: {name: db}
                spec:
                  containers:
                    - name: db
                      image: db
                      envFrom: [{configMapRef: {name: all, optional: true}}]
                      env: [{name: NODE_OPTIONS, valueFrom: {secretKeyRef: {name: own, key: k, optional: true}}}]
                """;

        assertThat(own(files, 1, "profile: true")
                        .requests("own", List.of(), null)
                        .get(0)
                        .body())
                .containsSubsequence("throttlelab-image-", "configMapRef")
                .containsSubsequence("secretKeyRef", "\"$(NODE_OPTIONS) --perf-basic-prof");
        assertThat(own(files, 1, "profile: false")
                        .requests("own", List.of(), null)
                        .get(0)
                        .body())
                .doesNotContain("throttlelab-image-", "--perf");
    }

    private OwnManifests own(String files, int replicas, String limits) throws IOException {
        Path file = Files.writeString(folder.resolve("all.yaml"), files);
        return new OwnManifests(
                SampleObjects.cell("target: {manifests: '" + file + "', service: db, port: 80, replicas: " + replicas
                        + "}\nload: {rate: 1}\n" + limits),
                ClusterSettings.DEFAULT);
    }
}
