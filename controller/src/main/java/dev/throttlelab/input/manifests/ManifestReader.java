package dev.throttlelab.input.manifests;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.throttlelab.input.TextFiles;
import dev.throttlelab.plan.BadPlanException;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.NodeId;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.representer.Representer;
import org.yaml.snakeyaml.resolver.Resolver;

/** Parses files and folders of manifests. A parser's own message could quote a secret, so only its line is passed on. */
final class ManifestReader {
    static final ObjectMapper JSON = new ObjectMapper();

    private static final String RENDER =
            "render it first, with helm template or kubectl kustomize, and name the result";
    private static final Pattern SOURCE = Pattern.compile("(kustomization|Chart)\\.ya?ml");
    private static final int MAX_CHARACTERS = 16 << 20;

    private ManifestReader() {}

    static List<KubeObject> read(List<Path> paths) {
        List<KubeObject> objects = new ArrayList<>();
        for (Path file :
                paths.stream().flatMap(ManifestReader::files).distinct().toList()) {
            documents(file).forEach(document -> add(document, file, objects));
        }
        return objects;
    }

    /** Helm's {@code --output-dir} has a folder for each chart, so folders are read to any depth. */
    private static Stream<Path> files(Path path) {
        if (!Files.isDirectory(path)) {
            return Stream.of(path);
        }
        try (Stream<Path> all = Files.walk(path, FileVisitOption.FOLLOW_LINKS)) {
            List<Path> files = all.filter(file -> file.toString().matches(".*\\.(ya?ml|json)"))
                    .filter(file -> !path.relativize(file).toString().matches("(.*[/\\\\])?\\..*"))
                    .sorted()
                    .toList();
            for (Path file : files) {
                if (SOURCE.matcher(String.valueOf(file.getFileName())).matches()) {
                    throw new BadPlanException(path + " holds a " + file.getFileName() + "; " + RENDER);
                }
            }
            return files.stream();
        } catch (IOException e) {
            throw TextFiles.unreadable(path, e);
        } catch (UncheckedIOException e) {
            throw TextFiles.unreadable(path, new IOException(e.getMessage(), e));
        }
    }

    private static List<JsonNode> documents(Path file) {
        String text;
        try (Reader reader = TextFiles.reader(Files.newInputStream(file))) {
            char[] start = new char[(int) Math.min(MAX_CHARACTERS, Files.size(file)) + 1];
            text = new String(start, 0, IOUtils.read(reader, start));
        } catch (IOException e) {
            throw TextFiles.unreadable(file, e);
        }
        if (text.length() > MAX_CHARACTERS) {
            throw new BadPlanException(file + " is larger than the limit of 16MiB");
        }
        try {
            if (file.toString().endsWith(".json")) {
                return JSON.readerFor(JsonNode.class).<JsonNode>readValues(text).readAll();
            }
            List<JsonNode> documents = new ArrayList<>();
            for (Object document : yaml().loadAll(text)) {
                if (document != null) {
                    documents.add(JSON.readTree(JSON.writeValueAsString(document)));
                }
            }
            return documents;
        } catch (MarkedYAMLException e) {
            throw new BadPlanException(file + ":" + (e.getProblemMark().getLine() + 1) + " is not valid YAML"
                    + (text.contains("{{") ? "; if it is a template, " + RENDER : ""));
        } catch (JsonProcessingException e) {
            throw new BadPlanException(file
                    + (e.getLocation() == null ? "" : ":" + e.getLocation().getLineNr()) + " cannot be read as JSON");
        } catch (YAMLException | IOException | IllegalArgumentException e) {
            throw new BadPlanException(file + " is not valid YAML");
        }
    }

    /** As kubectl reads it: YAML 1.1, where {@code 0644} is octal, but with no dates and no numbers of base 60. */
    private static Yaml yaml() {
        LoaderOptions options = new LoaderOptions();
        options.setCodePointLimit(MAX_CHARACTERS);
        DumperOptions unused = new DumperOptions();
        return new Yaml(new SafeConstructor(options), new Representer(unused), unused, options, new Resolver() {
            @Override
            public Tag resolve(NodeId kind, String value, boolean implicit) {
                Tag tag = super.resolve(kind, value, implicit);
                return kind == NodeId.scalar && (tag.equals(Tag.TIMESTAMP) || value.contains(":")) ? Tag.STR : tag;
            }
        });
    }

    private static void add(JsonNode document, Path file, List<KubeObject> objects) {
        if (document.path("kind").asText().endsWith("List") && document.has("items")) {
            document.path("items").forEach(item -> add(item, file, objects));
        } else if (document instanceof ObjectNode object
                && Stream.of("/apiVersion", "/kind", "/metadata/name")
                        .allMatch(field -> object.at(field).isTextual())) {
            objects.add(new KubeObject(object));
        } else {
            throw new BadPlanException(file + " holds something without apiVersion, kind and metadata.name; "
                    + (document.has("resources")
                                    || document.at("/metadata/name").isObject()
                            ? RENDER
                            : "name only files of Kubernetes objects"));
        }
    }
}
