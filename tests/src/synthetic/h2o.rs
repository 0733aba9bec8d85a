//! The MOJO and the POJO of an H2O GBM.

use super::{FEATURES, Tree};
use crate::archive::{self, Entry};

/// A MOJO.
pub fn mojo(trees: &[Tree]) -> Vec<u8> {
    archive::pack(mojo_entries(trees), true).expect("distinct paths")
}

/// The files of a MOJO, with `model.ini` first.
pub fn mojo_entries(trees: &[Tree]) -> Vec<Entry> {
    let columns: String = (0..=FEATURES).map(|column| format!("C{column}\n")).collect();
    let manifest = format!(
        "[info]\nmojo_version = 1.40\nalgo = gbm\ncategory = Regression\nsupervised = true\n\
         n_features = {FEATURES}\nn_classes = 1\nn_columns = {}\ndefault_threshold = 0.5\n\
         n_trees = {}\nn_trees_per_class = 1\ndistribution = gaussian\nlink_function = identity\n\
         init_f = 0.0\n\n[columns]\n{columns}\n[domains]\n",
        FEATURES + 1,
        trees.len(),
    );
    let mut entries = vec![("model.ini".to_owned(), manifest.into_bytes())];
    for (position, tree) in trees.iter().enumerate() {
        let (mut bytes, mut records) = (Vec::new(), Vec::new());
        branch(tree, 0, &mut bytes, &mut records);
        entries.push((format!("trees/t00_{position:03}.bin"), bytes));
        entries.push((format!("trees/t00_{position:03}_aux.bin"), records));
    }
    entries
}

/// Appends a node and all below it. Each split also adds its record to `records`.
fn branch(tree: &Tree, node: usize, bytes: &mut Vec<u8>, records: &mut Vec<u8>) {
    let number = |node: usize| (tree.numbers[node] as f32).to_le_bytes();
    let Some(&children) = tree.children.get(node) else { return bytes.extend(number(node)) };
    let id = |node: usize| (node as u32).to_le_bytes();
    let weights = children.map(|child| (tree.weight(child) as f32).to_le_bytes());
    let record = [[node, 0].map(id), weights, children.map(number), [[0; 4]; 2], children.map(id)];
    records.extend(record.as_flattened().as_flattened());

    let mut left = Vec::new();
    branch(tree, children[0], &mut left, records);
    let is_leaf = children.map(|child| child >= tree.splits());
    let size_bytes = if is_leaf[0] { 0 } else { left.len().ilog2() as usize / 8 + 1 };
    let flags = if is_leaf[0] { 0x30 } else { size_bytes as u8 - 1 } | u8::from(is_leaf[1]) << 6;
    let head = [flags, tree.features[node] as u8, 0, 3]; // Missing values go right.
    bytes.extend(
        [&head[..], &number(node), &left.len().to_le_bytes()[..size_bytes], &left].concat(),
    );
    branch(tree, children[1], bytes, records);
}

/// A POJO, with one class for each tree.
pub fn pojo(trees: &[Tree]) -> Vec<u8> {
    let names: String = (0..FEATURES).map(|at| format!("sa[{at}] = \"C{at}\";\n")).collect();
    let calls: String =
        (0..trees.len()).map(|at| format!("M_Forest_{at}.score0(data,preds);\n")).collect();
    let domains = ["null"; FEATURES + 1].join(", ");
    let mut text = format!(
        r#"@ModelPojo(name="M", algorithm="gbm")
public class M extends GenModel {{
  public hex.ModelCategory getModelCategory() {{ return hex.ModelCategory.Regression; }}
  public boolean isSupervised() {{ return true; }}
  public int nfeatures() {{ return {FEATURES}; }}
  public int nclasses() {{ return 1; }}
  public static final String[] NAMES = NamesHolder_M.VALUES;
  public static final String[][] DOMAINS = new String[][] {{ {domains} }};
  public M() {{ super(NAMES,DOMAINS,"y"); }}
  public final double[] score0( double[] data, double[] preds ) {{
    java.util.Arrays.fill(preds,0);
    {calls}
    preds[0] += 0.0;
    preds[0] = preds[0];
    return preds;
  }}
}}
class NamesHolder_M implements java.io.Serializable {{
  public static final String[] VALUES = new String[{FEATURES}];
  static {{ NamesHolder_M_0.fill(VALUES); }}
  static final class NamesHolder_M_0 implements java.io.Serializable {{
    static final void fill(String[] sa) {{ {names} }}
  }}
}}
"#
    );
    for (position, tree) in trees.iter().enumerate() {
        text += &format!(
            "class M_Forest_{position} {{\n  public static void score0(double[] fdata, double[] \
             preds) {{\n    preds[0] += M_Tree_{position}_class_0.score0(fdata);\n  }}\n}}\n\
             class M_Tree_{position}_class_0 {{\n  static final double score0(double[] data) {{\n    \
             double pred = "
        );
        write_expression(tree, 0, &mut text);
        text += ";\n    return pred;\n  }\n}\n";
    }
    text.into_bytes()
}

fn write_expression(tree: &Tree, node: usize, text: &mut String) {
    let (feature, number) = (tree.features[node], tree.numbers[node]);
    text.push('\n');
    text.push_str(&"    ".repeat((node + 1).ilog2() as usize));
    let Some(&[left, right]) = tree.children.get(node) else {
        return text.push_str(&format!("{number}f"));
    };
    text.push_str(&format!("(data[{feature} /* C{feature} */] < {number}f ? "));
    write_expression(tree, left, text);
    text.push_str(" : ");
    write_expression(tree, right, text);
    text.push(')');
}
