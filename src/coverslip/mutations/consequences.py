"""Which consequences change a protein, in the words of MAF, VEP, SnpEff and ANNOVAR."""

import re

_NON_SYNONYMOUS = {
    # The nine classes of a MAF.
    *("missense_mutation", "nonsense_mutation", "nonstop_mutation", "translation_start_site"),
    *("splice_site", "frame_shift_del", "frame_shift_ins", "in_frame_del", "in_frame_ins"),
    *("missense", "nonsense", "start_codon_snp", "start_codon_ins", "start_codon_del"),
    # The Sequence Ontology's terms for the same.
    *("missense_variant", "rare_amino_acid_variant", "stop_gained", "stop_lost", "start_lost"),
    *("splice_acceptor_variant", "splice_donor_variant", "frameshift_variant"),
    *("inframe_insertion", "inframe_deletion", "protein_altering_variant"),
    *("conservative_inframe_insertion", "conservative_inframe_deletion"),
    *("disruptive_inframe_insertion", "disruptive_inframe_deletion"),
    *("transcript_ablation", "exon_loss_variant", "initiator_codon_variant"),
    *("nonsynonymous_snv", "stopgain", "stoploss", "startloss", "splicing"),
    *("frameshift_insertion", "frameshift_deletion", "frameshift_substitution"),
    *("nonframeshift_insertion", "nonframeshift_deletion", "nonframeshift_substitution"),
}
_OTHER = {
    *("silent", "splice_region", "intron", "rna", "lincrna", "igr", "targeted_region"),
    *("3'utr", "5'utr", "3'flank"),
    *("5'flank", "de_novo_start_inframe", "de_novo_start_outofframe"),
    *("synonymous_variant", "synonymous_snv", "start_retained_variant", "stop_retained_variant"),
    *("splice_region_variant", "splice_donor_5th_base_variant", "splice_donor_region_variant"),
    *("splice_polypyrimidine_tract_variant", "incomplete_terminal_codon_variant"),
    *("coding_sequence_variant", "coding_transcript_variant", "mature_mirna_variant"),
    *("5_prime_utr_variant", "3_prime_utr_variant"),
    *("5_prime_utr_truncation", "3_prime_utr_truncation"),
    *("5_prime_utr_premature_start_codon_gain_variant",),
    *("intron_variant", "nmd_transcript_variant"),
    *("non_coding_transcript_exon_variant", "non_coding_transcript_variant"),
    *("upstream_gene_variant", "downstream_gene_variant"),
    *("intergenic_variant", "intergenic_region"),
    *("intragenic_variant", "regulatory_region_variant"),
    *("tf_binding_site_variant", "tfbs_ablation"),
    *("sequence_feature", "sequence_variant", "structural_interaction_variant"),
    *("protein_protein_contact", "feature_elongation", "feature_truncation"),
}


def changes_protein(effect: str) -> bool | None:
    """Whether any of a call's terms does. None if that rests on a term that is not known."""
    terms = {term.strip().replace(" ", "_") for term in re.split(r"[&,;+]", effect.casefold())}
    if terms & _NON_SYNONYMOUS:
        return True
    return False if terms <= _OTHER else None
