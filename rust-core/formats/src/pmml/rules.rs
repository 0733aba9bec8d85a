//! `RuleSetModel`.

use scoredata_model::error::Result;
use scoredata_model::{NULL, Val};

use super::context::Context;
use super::convert::no_number;
use super::element::number;
use super::prediction::{Classes, Prediction, class_named};
use super::xml::Element;

struct Rule {
    fires: Val,
    /// A number, or a class's position.
    score: f64,
    weight: f64,
}

fn score(classes: &Classes, text: &str) -> Result<f64> {
    match classes {
        Some(classes) => Ok(class_named(classes, text)? as f64),
        None => number(text).ok_or_else(|| no_number(text)),
    }
}

impl<'a> Context<'a> {
    pub fn rule_set(&mut self, model: Element<'a>, classes: &Classes) -> Result<Prediction<'a>> {
        let (set, mut rules) = (model.child("RuleSet")?, Vec::new());
        self.rules(set, None, classes, &mut rules)?;
        let default = set.get("defaultScore").map_or(Ok(NULL), |text| score(classes, text))?;
        // The first method is the model's own.
        let method = set.child("RuleSelectionMethod")?;
        let winner = match (method.word("criterion", ""), classes) {
            ("firstHit", _) => self.first_hit(&rules, default)?,
            ("weightedMax", _) => {
                rules.sort_by(|a, b| b.weight.total_cmp(&a.weight));
                self.first_hit(&rules, default)?
            }
            ("weightedSum", Some(classes)) => {
                let mut terms = vec![Vec::new(); classes.names.len()];
                rules.iter().for_each(|it| terms[it.score as usize].push((it.fires, it.weight)));
                let mut sums = Vec::new();
                for terms in terms {
                    let any = self.any(terms.iter().map(|term| Some(term.0)))?;
                    let (any, sum) =
                        (any.map_or_else(|| self.g.constant(0.0), Ok)?, self.g.linear(terms, 0.0)?);
                    sums.push(self.choose(any, sum, f64::NEG_INFINITY)?);
                }
                let heaviest = self.g.argmax(&sums)?;
                match self.any(rules.iter().map(|rule| Some(rule.fires)))? {
                    Some(any) => self.choose(any, heaviest, default)?,
                    None => self.g.constant(default)?,
                }
            }
            _ => return Err(method.refused_for("criterion")),
        };
        classes.as_ref().map_or(Ok(Prediction::of_value(winner)), |it| self.certain(it, winner))
    }

    /// Adds the rules inside an element, which fire only where `outer` holds.
    fn rules(
        &mut self,
        holder: Element<'a>,
        outer: Option<Val>,
        classes: &Classes,
        all: &mut Vec<Rule>,
    ) -> Result<()> {
        for rule in holder.children().filter(|it| it.name().ends_with("Rule")) {
            let holds = self.holds(rule)?;
            let fires = outer.map_or(Ok(holds), |outer| self.both(outer, holds))?;
            if rule.name() == "CompoundRule" {
                self.deeper(|it| it.rules(rule, Some(fires), classes, all))?;
            } else {
                let (score, weight) =
                    (score(classes, rule.need("score")?)?, rule.number_or("weight", 1.0)?);
                all.push(Rule { fires, score, weight });
            }
        }
        Ok(())
    }

    fn first_hit(&mut self, rules: &[Rule], default: f64) -> Result<Val> {
        let default = self.g.constant(default)?;
        rules
            .iter()
            .rev()
            .try_fold(default, |later, rule| self.choose(rule.fires, rule.score, later))
    }
}
