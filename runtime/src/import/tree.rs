//! Checks that the nodes form a forest, and sorts them so that parents come first.

use glam::{Mat4, Quat, Vec3};

use super::schema::{self, Document, WholeNumber};
use super::{Context, invalid, item};
use crate::Result;
use crate::error::require;
use crate::model::clip::unit_rotation;
use crate::model::prefab::{Node, Trs, label};

pub struct Tree {
    /// Every node of the file, since a joint need not be in the scene.
    pub nodes: Vec<Node>,
    /// Whether each of them is in the scene that is shown.
    pub shown: Vec<bool>,
    /// For each node index of the file, that node's index in `nodes`.
    pub remap: Vec<usize>,
}

impl Tree {
    pub fn new(document: &Document) -> Result<Self> {
        let nodes = &document.nodes;
        let name = |number: usize| label("node", number, &nodes[number].name);
        let mut parents = vec![None; nodes.len()];
        for (number, node) in nodes.iter().enumerate() {
            for &child in &node.children {
                item(nodes, child, "node").within(|| format!("{}: children", name(number)))?;
                if let Some(other) = parents[child.0].replace(number) {
                    let child = name(child.0);
                    let first = name(other);
                    let second = name(number);
                    let cause = format!("{child} is a child of both {first} and {second}");
                    return Err(invalid(cause + "; nodes must form trees, without a cycle or a shared child"));
                }
            }
        }
        let scene_roots = scene_roots(document)?;

        let mut tree = Self { nodes: Vec::new(), shown: Vec::new(), remap: vec![usize::MAX; nodes.len()] };
        let mut pending: Vec<usize> = (0..nodes.len()).rev().filter(|&number| parents[number].is_none()).collect();
        while let Some(number) = pending.pop() {
            let parent = parents[number].map(|parent| tree.remap[parent]);
            tree.remap[number] = tree.nodes.len();
            tree.shown.push(scene_roots[number] || parent.is_some_and(|parent| tree.shown[parent]));
            tree.nodes.push(convert(&nodes[number], number, parent).within(|| name(number))?);
            pending.extend(nodes[number].children.iter().rev().map(|child| child.0));
        }
        if let Some(unreached) = tree.remap.iter().position(|&position| position == usize::MAX) {
            // This node may only descend from a cycle. After as many steps up as there are nodes, the walk is on it.
            let inside = (0..nodes.len()).fold(unreached, |number, _| parents[number].unwrap_or(number));
            return Err(invalid(format!("{} is its own ancestor: the nodes form a cycle", name(inside))));
        }
        Ok(tree)
    }
}

/// Returns whether each node is a root of the default scene, or else of the first. Without scenes, every node is shown.
fn scene_roots(document: &Document) -> Result<Vec<bool>> {
    let first = (!document.scenes.is_empty()).then_some(WholeNumber(0));
    let Some(index) = document.scene.or(first) else { return Ok(vec![true; document.nodes.len()]) };
    let mut scene_roots = vec![false; document.nodes.len()];
    for &root in &item(&document.scenes, index, "scene")?.nodes {
        item(&document.nodes, root, "node").within(|| format!("scene {}", index.0))?;
        scene_roots[root.0] = true;
    }
    Ok(scene_roots)
}

fn convert(node: &schema::Node, number: usize, parent: Option<usize>) -> Result<Node> {
    let rest = Trs {
        translation: node.translation.map_or(Vec3::ZERO, Vec3::from),
        rotation: node.rotation.map_or(Quat::IDENTITY, |xyzw| unit_rotation(&xyzw)),
        scale: node.scale.map_or(Vec3::ONE, Vec3::from),
    };
    let local = node.matrix.as_deref().map(Mat4::from_cols_array);
    let placed = match local {
        Some(local) => Node::new(parent, local),
        None => Node { local: rest.matrix(), rest, ..Node::new(parent, Mat4::IDENTITY) },
    };
    require!(node.rotation.iter().flatten().all(|part| part.is_finite()), "its rotation must be finite");
    crate::scene::check_transform("its transform", &placed.local)?;
    Ok(Node { number, name: node.name.clone(), visible: node.extensions.visibility.visible.unwrap_or(true), ..placed })
}
