//! A crate's modules, and what the names in them stand for.

use std::collections::BTreeMap;
use std::fs;

use camino::Utf8Path;
use syn::{Item, UseTree, Visibility};

use crate::Result;

/// From the crate's root.
pub(crate) type Path = Vec<String>;

#[derive(Default)]
pub(crate) struct Modules(pub(crate) BTreeMap<Path, Vec<Item>>);

/// A name that a `use` brings into a module.
pub(crate) struct Import {
    pub(crate) name: String,
    pub(crate) path: Path,
    pub(crate) is_public: bool,
}

impl Modules {
    pub(crate) fn read(source: &Utf8Path) -> Result<Self> {
        let mut modules = Self::default();
        modules.add(source, Path::new(), parse(&source.join("lib.rs"))?)?;
        Ok(modules)
    }

    fn add(&mut self, folder: &Utf8Path, path: Path, items: Vec<Item>) -> Result {
        for item in &items {
            let Item::Mod(module) = item else { continue };
            let name = module.ident.to_string();
            let (folder, path) = (folder.join(&name), child(&path, &name));
            let items = match (&module.content, folder.with_extension("rs")) {
                (Some((_, items)), _) => items.clone(),
                (None, file) if file.exists() => parse(&file)?,
                (None, _) => parse(&folder.join("mod.rs"))?,
            };
            self.add(&folder, path, items)?;
        }
        self.0.insert(path, items);
        Ok(())
    }

    pub(crate) fn items(&self, module: &[String]) -> &[Item] {
        self.0.get(module).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn imports(&self, module: &[String]) -> Vec<Import> {
        let mut imports = Vec::new();
        for item in self.items(module) {
            if let Item::Use(item) = item {
                flatten(&item.tree, &[], matches!(item.vis, Visibility::Public(_)), &mut imports);
            }
        }
        imports
    }

    /// Where a path that is written in `module` is defined, unless that is in another crate.
    pub(crate) fn resolve(&self, module: &[String], path: &[String]) -> Option<Path> {
        let Some((first, rest)) = path.split_first() else { return Some(module.to_vec()) };
        let is_local = self.0.contains_key(&child(module, first)) && !rest.is_empty()
            || self.items(module).iter().any(|item| name(item).as_ref() == Some(first));
        let start = match first.as_str() {
            "crate" => Path::new(),
            "self" => module.to_vec(),
            "super" => module.split_last()?.1.to_vec(),
            _ if is_local => child(module, first),
            _ => {
                let is_it =
                    |import: &Import| import.name == *first && import.path != [first.clone()];
                self.resolve(module, &self.imports(module).into_iter().find(is_it)?.path)?
            }
        };
        self.resolve(&start, rest)
    }
}

pub(crate) fn child(module: &[String], name: &str) -> Path {
    [module, &[name.to_owned()]].concat()
}

/// The name that an item defines. A macro's call is taken to define its last word.
pub(crate) fn name(item: &Item) -> Option<String> {
    let ident = match item {
        Item::Const(item) => &item.ident,
        Item::Enum(item) => &item.ident,
        Item::Fn(item) => &item.sig.ident,
        Item::Static(item) => &item.ident,
        Item::Struct(item) => &item.ident,
        Item::Trait(item) => &item.ident,
        Item::Type(item) => &item.ident,
        Item::Macro(item) => return Some(item.mac.tokens.clone().into_iter().last()?.to_string()),
        _ => return None,
    };
    Some(ident.to_string())
}

fn parse(file: &Utf8Path) -> Result<Vec<Item>> {
    let text = fs::read_to_string(file).map_err(|error| format!("{file}: {error}"))?;
    Ok(syn::parse_file(&text).map_err(|error| format!("{file}: {error}"))?.items)
}

fn flatten(tree: &UseTree, prefix: &[String], is_public: bool, imports: &mut Vec<Import>) {
    let (name, last) = match tree {
        UseTree::Path(path) => {
            return flatten(
                &path.tree,
                &child(prefix, &path.ident.to_string()),
                is_public,
                imports,
            );
        }
        UseTree::Group(group) => {
            return group.items.iter().for_each(|tree| flatten(tree, prefix, is_public, imports));
        }
        UseTree::Name(name) => (name.ident.to_string(), name.ident.to_string()),
        UseTree::Rename(rename) => (rename.rename.to_string(), rename.ident.to_string()),
        UseTree::Glob(_) => ("*".to_owned(), "*".to_owned()),
    };
    imports.push(Import { name, path: child(prefix, &last), is_public });
}
