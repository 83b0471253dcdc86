//! Expands a shader's axes into its permutations.

use prismc_base::suggest;
use rustc_hash::FxHashSet;

use super::manifest::{Checked, List, Manifest, Shader, placed};
use crate::plan::MAX_STEPS;

/// The values that an exclusion names, as a flag for each, on each axis that it names.
type Exclusion = Vec<(usize, Vec<bool>)>;

impl Manifest {
    /// Each permutation's macros, sorted and joined by spaces. The last axis varies fastest.
    pub fn permutations(&self, shader: &Shader) -> Checked<Vec<String>> {
        let mut axes: Vec<_> = shader.axes.iter().collect();
        axes.sort_by_cached_key(|(name, _)| format!("{name}="));
        let mut count = 1_usize;
        for &(name, values) in &axes {
            let mistake = |message: String| Err(self.mistake(name.span(), message, None));
            count = count.saturating_mul(values.0.len());
            if !is_identifier(name.get_ref()) {
                return mistake(format!("`{name}` cannot be the name of a macro"));
            } else if count == 0 {
                return mistake(format!("the axis `{name}` has no values"));
            } else if count > MAX_STEPS {
                return mistake(format!("the axes give more than {MAX_STEPS} permutations"));
            }
            self.check_values(values)?;
        }
        let axes: Vec<_> = axes.into_iter().map(|(name, values)| (name.get_ref().as_str(), values)).collect();
        let exclusions = self.exclusions(shader, &axes)?;
        let (mut permutations, mut chosen) = (Vec::new(), vec![0; axes.len()]);
        for mut number in 0..count {
            for (value, (_, values)) in chosen.iter_mut().zip(&axes).rev() {
                (*value, number) = (number % values.0.len(), number / values.0.len());
            }
            if !exclusions.iter().any(|exclusion| exclusion.iter().all(|(axis, values)| values[chosen[*axis]])) {
                let mut macros = String::with_capacity(permutations.last().map_or(0, String::len) + 1);
                for (&value, (name, values)) in chosen.iter().zip(&axes) {
                    macros.extend([name, "=", placed(&values.0[value]).0, " "]);
                }
                macros.pop();
                permutations.push(macros);
            }
        }
        match shader.exclude.last().filter(|_| permutations.is_empty()) {
            Some(last) => Err(self.mistake(last.span(), "every permutation is excluded".to_owned(), None)),
            None => Ok(permutations),
        }
    }

    fn check_values(&self, values: &List) -> Checked<()> {
        let mut seen = FxHashSet::default();
        for (value, span) in values.0.iter().map(placed) {
            if value.contains(char::is_whitespace) {
                return Err(self.mistake(span, "the value of an axis cannot hold white space".to_owned(), None));
            } else if !seen.insert(value) {
                return Err(self.mistake(span, format!("the axis has the value `{value}` twice"), None));
            }
        }
        Ok(())
    }

    fn exclusions(&self, shader: &Shader, axes: &[(&str, &List)]) -> Checked<Vec<Exclusion>> {
        let names: Vec<_> = axes.iter().map(|axis| axis.0).zip(0..).collect();
        let mut exclusions = Vec::new();
        for table in &shader.exclude {
            let mut exclusion = Exclusion::new();
            for (name, excluded) in table.get_ref() {
                let axis: usize = self.choose("axis", (name.get_ref(), name.span()), &names)?;
                let values = axes[axis].1.texts();
                if let Some((value, span)) = excluded.0.iter().map(placed).find(|it| !values.clone().any(|v| v == it.0))
                {
                    let message = format!("`{value}` is not a value of `{name}`");
                    return Err(self.mistake(span, message, suggest(value, values)));
                }
                exclusion.push((axis, values.map(|value| excluded.texts().any(|it| it == value)).collect()));
            }
            exclusions.push(exclusion);
        }
        Ok(exclusions)
    }
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit()) && name.chars().all(|it| it.is_alphanumeric() || it == '_')
}
