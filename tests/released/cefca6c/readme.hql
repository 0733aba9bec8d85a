SELECT scoredata('wage.zip', AGEP, COW, SCHL, MAR, INDP, RELP, RAC1P, SEX, WKHP, POBP,
                 LOG_CAPGAIN, LOG_CAPLOSS)
FROM adult_data_set;
SELECT scoredata('wage.zip?bind=name', *) FROM adult_data_set;                -- columns in any order
SELECT scoredata_predict('wage.zip?bind=name', *) FROM adult_data_set;        -- label, probabilities
SELECT scoredata_explain('wage.zip?bind=name&top=3', *) FROM adult_data_set;  -- TreeSHAP reasons
SELECT scoredata_audit('wage.zip?bind=name', *).findings FROM adult_data_set; -- swaps, drift, bad values
